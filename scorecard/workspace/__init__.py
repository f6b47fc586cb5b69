"""The studies that a dashboard keeps: their files, versions, drafts and links."""
