"""Thresholds and small weights, fitted by training/calibrate.py on workspaces that the network never saw."""

from pydantic import BaseModel, ConfigDict


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: str  # a digest of the network
    chat_threshold: float
    speech_threshold: float
    bearing_weights: list[list[float]]  # Bearing, feature
    clear_replacement: float
