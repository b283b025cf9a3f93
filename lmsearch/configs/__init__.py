"""Whole models, from the configuration files of cdec, Joshua and Moses."""
