"""Other people's stores, started on loopback for the tests."""

from contextlib import contextmanager

from tests.external import program
from tests.web.serving import free_port, running

VIRTUOSO_LOGIN = {"PPL_STORE_USER": "dba", "PPL_STORE_PASSWORD": "dba"}  # of any new database
_VIRTUOSO_INI = """
[Database]
DatabaseFile = {folder}/main.db
ErrorLogFile = {folder}/main.log
LockFile = {folder}/main.lck
TransactionFile = {folder}/main.trx
xa_persistent_file = {folder}/main.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = {folder}/temp.db
TransactionFile = {folder}/temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerRoot = {folder}
ServerThreads = 4
"""


@contextmanager
def oxigraph_server():
    address = f"127.0.0.1:{(port := free_port())}"
    with running([program("oxigraph"), "serve", "--union-default-graph", "--bind", address], port):
        yield f"http://{address}"


@contextmanager
def virtuoso_server(folder):
    port, settings = free_port(), folder / "virtuoso.ini"
    settings.write_text(_VIRTUOSO_INI.format(folder=folder, sql=free_port(), http=port))
    with running([program("virtuoso-t"), "+foreground", "+configfile", settings], port) as process:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()  # or it would write a checkpoint first
