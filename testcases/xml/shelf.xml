<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE shelf [
<!ELEMENT shelf (jar|x:tin)*>
<!ATTLIST jar size CDATA "small">
<!ENTITY fruit "plum">
]>
<shelf xmlns:x="urn:tins">
  <!-- top row -->
  <jar size="big">&fruit; &amp; fig&#33;</jar>
  <x:tin><![CDATA[<tea>]]><lid/></x:tin>
</shelf>
