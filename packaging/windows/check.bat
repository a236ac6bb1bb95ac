@echo off
rem Lists the cards, and proves that each computes correctly. Run it after any overclock.
cd /d "%~dp0"
.\adit.exe devices
.\adit.exe check %*
pause
