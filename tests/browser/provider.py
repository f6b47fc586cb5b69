"""An OpenID Connect provider on loopback: the code flow with PKCE, and a sign-in page with a button for each user."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "scorecard", "fictional"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, path = self.server.issuer, urlsplit(self.path).path
        if path == "/authorize":
            buttons = "".join(f'<button name="user" value="{name}">{name}</button>' for name in self.server.users)
            self.answer(f'<form method="post">{buttons}</form>', kind="text/html")
        elif path == "/logout":
            asked = dict(parse_qsl(urlsplit(self.path).query))
            self.answer("", status=303, Location=asked["post_logout_redirect_uri"])
        elif path == "/keys":
            self.answer({"keys": [self.server.key.as_dict(private=False)]})
        else:
            ends = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            ends["end_session_endpoint"] = "logout"
            about = {"issuer": issuer, "code_challenge_methods_supported": ["S256"]}
            self.answer(about | {name: f"{issuer}/{end}" for name, end in ends.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if (address := urlsplit(self.path)).path == "/authorize":
            asked, code = dict(parse_qsl(address.query)), secrets.token_hex()
            self.server.codes[code] = asked | form
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            self.answer("", status=303, Location=back)
        else:
            self.give_tokens(self.server.codes.pop(form["code"]), form["code_verifier"])

    def give_tokens(self, asked, verifier):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
        client = "Basic " + base64.b64encode(f"{CLIENT}:{SECRET}".encode()).decode()
        if (challenge, client) != (asked["code_challenge"], self.headers["Authorization"]):
            self.answer({"error": "invalid_grant"}, status=400)
            return
        now, key = int(time.time()), self.server.key
        claims = {"iss": self.server.issuer, "aud": CLIENT, "iat": now, "exp": now + 600, "nonce": asked["nonce"]}
        claims |= {"sub": asked["user"]} | self.server.users[asked["user"]]
        token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)
        self.answer({"id_token": token, "access_token": secrets.token_hex(), "token_type": "Bearer"})

    def answer(self, body, status=200, kind="application/json", **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": kind}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def provider(users):
    """Its address. `users` has each one's claims."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.issuer, server.users, server.codes = f"http://127.0.0.1:{server.server_port}", users, {}
        server.key = RSAKey.generate_key(2048, auto_kid=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.issuer
        finally:
            server.shutdown()
