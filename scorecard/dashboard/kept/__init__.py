"""The pages' side of kept studies: who may see which, and uploading, saving, linking and deleting."""
