"""Chat models, token counts and embeddings."""
