from stationbook.chapter.contents import chapters
from stationbook.publishing.book import station_for

STUDIES = [entry for entry in chapters().values() if "paper_site" in entry.about]


def test_each_study_gets_its_papers_site_and_years(services):
    assert len(STUDIES) == 5
    for entry in STUDIES:
        _, station = station_for(entry, "quick", paper_sites=True, tell=print)
        years = [int(entry.about["paper_site"][key]) for key in ("start", "end")]
        assert (station.name, list(station.data.index.year[[0, -1]])) == (entry.id, years)
    assert {"streamflow", "groundwater_depth"} <= set(station.data)


def test_a_failed_download_falls_back_and_says_so(services):
    services.faults = [(400, '{"error": true, "reason": "No"}')]
    request, station = station_for(STUDIES[0], "quick", paper_sites=True, tell=print)
    assert request.source == "jeju" and "download failed" in station.source
