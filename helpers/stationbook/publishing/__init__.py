"""The book, reports and workshop kits as pages."""

import sys

# jsonschema imports this optional checker of web addresses if it can, and JupyterLab installs it.
# That takes two seconds, in the command and again in Jupyter Book, and neither has a use for it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
