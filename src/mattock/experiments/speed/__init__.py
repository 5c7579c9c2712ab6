"""What `mattock bench` measures: one env by itself, or mattock beside its peers."""
