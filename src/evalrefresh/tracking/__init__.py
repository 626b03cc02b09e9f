"""Views of the ledger: MLflow, and the result files that DVC shows. Internal."""
