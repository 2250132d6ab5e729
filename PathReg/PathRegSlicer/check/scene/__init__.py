"""Landmarks, transforms and views as the scene holds them, without Qt."""
