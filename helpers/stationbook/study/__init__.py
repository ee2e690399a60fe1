"""Your own study: ``evaluate``, ``judge``, and the ``Evaluation`` that they return."""
