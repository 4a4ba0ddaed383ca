"""A small helpdesk that stands in for a vendor's product. It knows nothing of Footfall."""
