<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-postil">
    <comment>Postil corpus</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="postil"/>
    <glob pattern="*.postil"/>
    <magic priority="80"><match type="string" offset="68" value="Pstl"/></magic>
  </mime-type>
</mime-info>
