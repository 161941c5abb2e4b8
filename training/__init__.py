"""What runs offline: simulators, estimators, evaluation, export and reports."""
