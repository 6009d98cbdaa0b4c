"""The pages and files of a site."""
