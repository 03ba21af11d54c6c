"""What any job runs on: the cache, workers, progress and long lists on disk."""
