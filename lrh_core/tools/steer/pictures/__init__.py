"""Steering what a diffusion model draws."""
