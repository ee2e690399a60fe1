format: jb-book
root: book/welcome
parts:
  - caption: Begin here
    chapters:
      - file: book/findings
      - file: notebooks/explore_a_station
  - caption: Five studies
    chapters:
      - file: notebooks/lisbon_split
      - file: notebooks/zonguldak_ablation
      - file: notebooks/gharbia_lag_subsets
      - file: notebooks/crary_daily_weekly
      - file: notebooks/keosauqua_kz_walk_forward
  - caption: Put it to use
    chapters:
      - file: notebooks/forecast_your_station
      - file: notebooks/network_of_stations
      - file: notebooks/your_study
  - caption: Concepts
    chapters:
      - file: book/concepts/baselines
      - file: book/concepts/splitting
      - file: book/concepts/leakage
      - file: book/concepts/comparing
      - file: book/checklist
      - file: book/glossary
      - file: book/bibliography
  - caption: Teach
    chapters:
      - file: book/workshop
      - file: book/manual/exercises
  - caption: Manual
    chapters:
      - file: book/manual/commands
      - file: book/manual/evaluate
      - file: book/manual/judge
      - file: book/manual/your_station
      - file: book/manual/providers
      - file: book/manual/checks
      - file: book/manual/downloads
      - file: book/manual/bundled_stations
      - file: book/manual/parameters
      - file: book/manual/reports
      - file: book/manual/results
      - file: book/manual/forecast
      - file: book/manual/forecast_accuracy
      - file: book/manual/tuning
      - file: book/manual/weka_learners
      - file: book/manual/look_ahead
      - file: book/manual/replication
      - file: book/manual/speed
      - file: book/manual/extending
      - file: book/manual/api
