"""Prepares a database in the working directory and serves it: launch.py keystone|neutron21|neutron26 PORT.

Importing these servers takes longer than anything that they do, so each is imported once and forked for its set-up.
"""

import contextlib
import gc
import multiprocessing
import os
import sqlite3
import sys
from wsgiref import simple_server


def in_fork(function, *args):
    child = multiprocessing.get_context("fork").Process(target=function, args=args)
    child.start()
    child.join()
    if child.exitcode:
        sys.exit(f"set-up failed: {args or function.__name__}")


def keep_connections():
    """SQLAlchemy opens an SQLite file anew for each transaction, and reading its schema is a third of a request."""
    from sqlalchemy import pool
    from sqlalchemy.dialects.sqlite import pysqlite

    class Pool(pool.QueuePool):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **{**kwargs, "max_overflow": -1})  # only the garbage collector returns some of Keystone's
            os.register_at_fork(before=self.dispose)  # an SQLite connection must not cross a fork

    pysqlite.dialect.get_pool_class = classmethod(lambda _dialect, _url: Pool)


def serve(application, port):
    """Serves one request at a time, since SQLite takes one writer."""
    simple_server.WSGIServer.request_queue_size = 1024  # with the default of 5, parallel clients wait for SYN retries
    simple_server.make_server("127.0.0.1", int(port), application).serve_forever()


def keystone(port):
    from keystone.cmd import cli
    from keystone.server import wsgi

    config = ["--config-file", os.path.abspath("keystone.conf")]
    in_fork(cli.main, ["keystone-manage", *config, "db_sync"])
    in_fork(cli.main, ["keystone-manage", *config, "bootstrap"])  # reads OS_BOOTSTRAP_*

    # Keystone leaves a read open until the garbage collector ends it. Without WAL, that locks out every write.
    with contextlib.closing(sqlite3.connect("keystone.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")

    keep_connections()
    sys.argv[1:] = config
    serve(wsgi.initialize_public_application(), port)


def prepare_neutron():
    import sqlalchemy
    from neutron.db.migration.models import head
    from neutron.db.quota import driver_nolock

    # Another process would purge quota reservations every two minutes, and SQLite fails a request that it overtakes.
    driver_nolock.DbQuotaNoLockDriver.get_workers = staticmethod(list)

    # MySQL indexes every foreign key unasked. Without that, each read of a group scans every project's rules.
    schema = head.get_metadata()
    for table in schema.tables.values():
        for column in {key.parent for key in table.foreign_keys}:
            sqlalchemy.Index(f"by_{table.name}_{column.name}", column)

    # Neutron's migrations do not run on SQLite.
    engine = sqlalchemy.create_engine("sqlite:///neutron.db")
    with engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("PRAGMA synchronous = OFF")
        schema.create_all(connection)
    engine.dispose()

    keep_connections()
    sys.argv[1:] = ["--config-file", os.path.abspath("neutron.conf")]


def neutron21(_port):
    import neutron.cmd.eventlet  # patches the standard library, so it comes first

    # Neutron gives descriptions only to the models that are loaded before its server is.
    import neutron.db.models.securitygroup
    from neutron.cmd.eventlet import server
    from neutron.plugins.ml2 import ovo_rpc

    # It would read each changed object again for its agents. Later releases do not when there are no RPC workers.
    ovo_rpc.OVOServerRpcInterface = object

    prepare_neutron()
    sys.exit(server.main())


def neutron26(port):
    import neutron.db.models.securitygroup
    from neutron.cmd import server

    prepare_neutron()
    serve(server.main_api_uwsgi(), port)


gc.set_threshold(50_000)  # with the default of 700, collecting is a tenth of a request
{"keystone": keystone, "neutron21": neutron21, "neutron26": neutron26}[sys.argv[1]](sys.argv[2])
