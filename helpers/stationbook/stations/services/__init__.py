"""The download services, with fetching and the cache."""
