"""Immutable, versioned models: manifests, publishing, promotion and loading."""
