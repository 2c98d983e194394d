"""The demo: a simulated industrial park, and a project that takes it through the whole pipeline."""
