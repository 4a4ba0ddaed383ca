"""The whole product on a bundled helpdesk, with simulated customers and users."""
