@echo off
rem Has this folder's Postil open .postil files, for the present user only.
reg add HKCU\Software\Classes\.postil /ve /d Postil.Corpus /f
reg add HKCU\Software\Classes\Postil.Corpus /ve /d "Postil corpus" /f
reg add HKCU\Software\Classes\Postil.Corpus\DefaultIcon /ve /d "\"%~dp0Postil.exe\",0" /f
reg add HKCU\Software\Classes\Postil.Corpus\shell\open\command /ve /d "\"%~dp0Postil.exe\" \"%%1\"" /f
