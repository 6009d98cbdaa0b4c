"""SHACL validation: engines, targets and findings."""
