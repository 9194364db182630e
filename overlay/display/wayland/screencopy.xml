<?xml version="1.0" encoding="UTF-8"?>
<!-- The wire format of version 1 of wlroots' screencopy, as far as we use it. Messages are
     numbered by their order here. -->
<protocol name="screencopy">
  <interface name="zwlr_screencopy_manager_v1" version="1">
    <request name="capture_output">
      <arg name="id" type="new_id" interface="zwlr_screencopy_frame_v1"/>
      <arg name="with_cursor" type="int"/>
      <arg name="output" type="object" interface="wl_output"/>
    </request>
  </interface>

  <interface name="zwlr_screencopy_frame_v1" version="1">
    <request name="copy">
      <arg name="buffer" type="object" interface="wl_buffer"/>
    </request>
    <request name="destroy" type="destructor"/>
    <event name="buffer">
      <arg name="format" type="uint"/>
      <arg name="width" type="uint"/>
      <arg name="height" type="uint"/>
      <arg name="stride" type="uint"/>
    </event>
    <event name="flags">
      <arg name="bits" type="uint"/>
    </event>
    <event name="ready">
      <arg name="seconds_high" type="uint"/>
      <arg name="seconds_low" type="uint"/>
      <arg name="nanoseconds" type="uint"/>
    </event>
    <event name="failed"/>
    <enum name="flag" bitfield="true">
      <entry name="upside_down" value="1"/>
    </enum>
  </interface>
</protocol>
