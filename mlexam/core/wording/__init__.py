"""From a template's wording and values to the document model."""
