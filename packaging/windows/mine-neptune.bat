@echo off
rem Mines Neptune Cash alone, on your own node on this machine; docs\solo.md says how to start it.
rem Save your Neptune address as address.txt in this folder.
set "NODE=neptune://127.0.0.1:9799"

rem `adit --help` lists the flags that can be added here.
cd /d "%~dp0"
:mine
if not exist adit.exe (
    echo adit.exe is not in this folder. Unpack the whole zip, or see if a virus scanner took it.
    pause
    exit /b 1
)
.\adit.exe -a neptune -o "%NODE%" -u @address.txt %*

rem Status 0 is a stop that you asked for, and 2 a mistake above. After any other, start again.
rem The ping of this machine is a wait of 10 s that, unlike timeout, needs no keyboard.
if %errorlevel% neq 0 if %errorlevel% neq 2 (
    echo Starting again in 10 s.
    ping -n 11 127.0.0.1 >nul
    goto mine
)
pause
