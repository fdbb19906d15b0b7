"""The servers: how each is built and configured, and what a first client says to it."""

import struct
from dataclasses import dataclass

from bench.targets import Project, Target

NEXT = b"<<NEXT>>"


@dataclass(frozen=True)
class Server:
    """The target's arguments are relative to a folder that holds the files."""

    target: Target
    files: dict[str, str]
    seeds: dict[str, bytes]


def _request(line: str, *headers: str, body: str = "") -> bytes:
    return "\r\n".join([f"{line} HTTP/1.1", "Host: example.test", *headers, "", body]).encode()


_LIGHTTPD = Server(
    Target(
        "lighttpd",
        Project(
            "lighttpd",
            "lighttpd",
            'cmake "$SOURCE" -DCMAKE_BUILD_TYPE=None -DWITH_PCRE2=OFF -DWITH_ZLIB=OFF',
        ),
        "make lighttpd",
        "build/lighttpd",
        seed_kind="",
        arguments=("-D", "-f", "lighttpd.conf"),
    ),
    files={
        "lighttpd.conf": """server.document-root = var.CWD + "/www"
server.upload-dirs = (var.CWD)
server.bind = "127.0.0.1"
server.port = 8080
server.modules = ("mod_access", "mod_alias", "mod_expire", "mod_setenv")
index-file.names = ("index.html")
mimetype.assign = (".html" => "text/html", ".txt" => "text/plain")
url.access-deny = ("~", ".inc")
alias.url = ("/docs/" => var.CWD + "/www/")
expire.url = ("/docs/" => "access plus 1 hours")
""",
        "www/index.html": "<h1>Hello</h1>\n",
        "www/notes.txt": "0123456789\n" * 100,
    },
    seeds={
        "get": _request("GET /"),
        "range": _request("HEAD /docs/notes.txt")
        + NEXT
        + _request("GET /notes.txt", "Range: bytes=0-9,20-29", "Connection: close"),
        "post": _request("POST /index.html?a=b", "Transfer-Encoding: chunked")
        + NEXT
        + b"3\r\nx=1\r\n0\r\n\r\n",
    },
)


def _query(name: str, kind: int) -> bytes:
    labels = b"".join(bytes([len(label)]) + label.encode() for label in [*name.split("."), ""])
    return struct.pack("!6H", 1, 0x100, 1, 0, 0, 0) + labels + struct.pack("!2H", kind, 1)


_DNSMASQ = Server(
    Target(
        "dnsmasq",
        Project("dnsmasq", "dnsmasq", 'cp -R "$SOURCE"/. .'),
        'make CC="$CC" CFLAGS="$CFLAGS" LDFLAGS="$CFLAGS $LDFLAGS"',
        "src/dnsmasq",
        seed_kind="",
        arguments=("--no-daemon", "--conf-file=dnsmasq.conf"),
    ),
    files={
        "dnsmasq.conf": """no-resolv
no-hosts
listen-address=127.0.0.1
port=5353
address=/example.test/192.0.2.1
host-record=host.test,192.0.2.2,2001:db8::2
cname=alias.test,host.test
mx-host=host.test,mail.test,10
txt-record=host.test,hello
srv-host=_ldap._tcp.test,host.test,389
bogus-priv
"""
    },
    seeds={
        "a": _query("example.test", 1),
        "several": NEXT.join([_query("alias.test", 28), _query("host.test", 15)]),
        "reverse": _query("2.2.0.192.in-addr.arpa", 12),
    },
)

# It starts its threads before it waits for a client. Only root needs -u, and others ignore it.
_MEMCACHED = Server(
    Target(
        "memcached",
        Project(
            "memcached",
            "memcached",
            'cp -R "$SOURCE"/. . && ./configure --disable-docs --disable-extstore',
        ),
        'make memcached CFLAGS="$CFLAGS -pthread" LDFLAGS="$LDFLAGS"',
        "memcached",
        seed_kind="",
        arguments=("-u", "root", "-l", "127.0.0.1", "-o", "no_lru_maintainer"),
    ),
    files={},
    seeds={
        "store": b"set a 0 0 2\r\nhi\r\n" + NEXT + b"get a\r\n",
        "count": b"set n 0 0 1\r\n7\r\nincr n 1\r\n" + NEXT + b"stats\r\n",
        "meta": b"ms b 2 T60\r\nhi\r\n" + NEXT + b"mg b v t\r\n",
    },
)

SERVERS = {server.target.name: server for server in (_LIGHTTPD, _DNSMASQ, _MEMCACHED)}
