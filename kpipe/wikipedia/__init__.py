"""From a MediaWiki dump to clean sentences."""
