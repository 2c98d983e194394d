"""The mirror of the project's models and decisions in MLflow. Forecasts never depend on it."""
