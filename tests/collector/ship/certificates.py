"""An authority made for one test run, with a server's and a client's certificate."""

import ssl

import trustme


class Certificates:
    def __init__(self, folder):
        self.authority = trustme.CA()
        self.ca, self.server = folder / "ca.pem", folder / "server.pem"
        self.cert, self.key = folder / "client.pem", folder / "client.key"
        self.authority.cert_pem.write_to_path(self.ca)
        self.authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.server)
        client = self.authority.issue_cert("vendor")
        client.cert_chain_pems[0].write_to_path(self.cert)
        client.private_key_pem.write_to_path(self.key)
        self.options = ["--ca-file", self.ca, "--cert-file", self.cert, "--key-file", self.key]

    def server_context(self):
        """For a server that demands a client's certificate."""
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.ca)
        context.load_cert_chain(self.server)
        context.verify_mode = ssl.CERT_REQUIRED
        return context
