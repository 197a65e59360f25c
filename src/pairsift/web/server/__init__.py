"""What pairsift's servers share: who may reach them, how they refuse a request, and how they start and stop.

with listen(host, port, token_file) as listener:
    app = create_app("My server", listener.token)
    ...  # add routes; a page's scripts and styles go in `static/`
    run(app, listener, on_ready=print)
"""
