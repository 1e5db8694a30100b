"""What every step shares: storage, Spark, the runner."""
