"""What has been entered in the editor, and the plan that it makes."""
