@echo off
rem Mines Ergo for a pool. Fill in the pool's address and your own, and save this file.
set "POOL=stratum+tcp://HOST:PORT"
set "WALLET=YOUR_WALLET_ADDRESS"
set "WORKER=rig0"

rem `adit --help` lists the flags that can be added here. Write any percent sign twice.
cd /d "%~dp0"
.\adit.exe -a autolykos2 -o "%POOL%" -u "%WALLET%" -w "%WORKER%" %*
pause
