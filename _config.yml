title: Stationbook
author: The Stationbook developers
copyright: "2027"

# Without both of these, notebooks inside .venv would be executed too.
only_build_toc_files: true
exclude_patterns: [".*"]

execute:
  execute_notebooks: force
  timeout: -1
  raise_on_error: true
  stderr_output: remove # readers are spared warnings; the tests fail on them instead

# Set the address to get Binder and repository buttons.
repository:
  url: ""
  branch: main
launch_buttons:
  notebook_interface: jupyterlab
  binderhub_url: https://mybinder.org

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [book/references.bib]

sphinx:
  config:
    # The usual list, less Thebe, which loads a script from another site.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - stationbook.publishing.extension
    autodoc_member_order: bysource
    autodoc_typehints: none
    html_domain_indices: false
    html_use_index: false
    myst_heading_anchors: 3
    napoleon_use_ivar: true
    strip_signature_backslash: true # or a fitted attribute loses its last underscore
    nb_execution_raise_on_error: true
    nb_output_stderr: remove
    nb_render_markdown_format: myst
    smartquotes_action: qe # dashes stay as typed, as in --out
