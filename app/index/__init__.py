"""The search index. It knows a subject by its kind and id only."""
