@echo off
rem Mines made-up work on the best device here. It needs no network or wallet, and earns nothing.
cd /d "%~dp0"
.\adit.exe demo %*
pause
