"""Whether MLflow's store would take a refresh's figures. It makes no experiment and no run."""

import logging
import os
from pathlib import Path

from evalrefresh.core.errors import InputError, TransientError
from evalrefresh.core.params import MlflowParams
from evalrefresh.tracking.mlflow_store import store_uri


def examine_store(root: Path, params: MlflowParams) -> None:
    """For a process of its own, since it changes MLflow's settings."""
    os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"] = "0"
    from mlflow import MlflowClient

    logging.disable()
    try:
        found = MlflowClient(store_uri(root, params)).get_experiment_by_name(params.experiment)
    except Exception as error:  # Its message may quote any part of an address, so only its kind.
        kind = getattr(error, "error_code", type(error).__name__)
        if kind in ("UNAUTHENTICATED", "PERMISSION_DENIED", "CUSTOMER_UNAUTHORIZED"):
            raise InputError(
                f"{params.uri} refuses the credentials. Set MLFLOW_TRACKING_TOKEN, or "
                "MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD."
            ) from None
        if params.uri:
            raise TransientError(
                f"{params.uri} does not answer as an MLflow store ({kind}). Start it, or check "
                '"uri" under "mlflow" in params.yaml.'
            ) from None
        raise InputError(
            "mlflow.db cannot be opened. Delete it, and `evalrefresh sync` makes it again from "
            "the ledger."
        ) from None
    if found and found.lifecycle_stage != "active":
        raise InputError(
            f'The experiment "{params.experiment}" is deleted. Run `mlflow experiments restore -x '
            f'{found.experiment_id}`, or name another as "experiment" in params.yaml.'
        )
