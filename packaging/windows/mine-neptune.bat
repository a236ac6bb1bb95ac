@echo off
rem Mines Neptune Cash alone, on your own node on this machine; docs\solo.md says how to start it.
rem Save your Neptune address as address.txt in this folder.
set "NODE=neptune://127.0.0.1:9799"

rem `adit --help` lists the flags that can be added here.
cd /d "%~dp0"
.\adit.exe -a neptune -o "%NODE%" -u @address.txt %*
pause
