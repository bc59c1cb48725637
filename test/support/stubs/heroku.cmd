@echo heroku is a stand-in: no test starts the real one 1>&2
@exit /b 127
