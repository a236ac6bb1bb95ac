@echo off
rem Mines Ergo for a pool. Fill in the pool's address and your own, and save this file.
set "POOL=stratum+tcp://HOST:PORT"
set "WALLET=YOUR_WALLET_ADDRESS"
set "WORKER=rig0"

rem `adit --help` lists the flags that can be added here. Write any percent sign twice.
cd /d "%~dp0"
:mine
.\adit.exe -a autolykos2 -o "%POOL%" -u "%WALLET%" -w "%WORKER%" %*

rem Status 0 is a stop that you asked for, and 2 a mistake above. After any other, start again.
if %errorlevel% neq 0 if %errorlevel% neq 2 (
    timeout /t 10
    goto mine
)
pause
