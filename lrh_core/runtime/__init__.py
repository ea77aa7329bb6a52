"""How work runs: steps, `@task`, the cache, and the processes that compute."""
