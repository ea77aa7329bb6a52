"""A Llama-shaped model as ONNX graphs and tables, for the website. `assets/ui/live/worker` runs them."""
