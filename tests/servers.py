import socketserver


class LoopbackServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 128
