<?xml version="1.0" encoding="UTF-8"?>
<!-- The wire format of version 1 of wlroots' layer shell, which distributions do not package.
     Messages are numbered by their order here, so those that we never send must stay. -->
<protocol name="layer_shell">
  <interface name="zwlr_layer_shell_v1" version="1">
    <request name="get_layer_surface">
      <arg name="id" type="new_id" interface="zwlr_layer_surface_v1"/>
      <arg name="surface" type="object" interface="wl_surface"/>
      <arg name="output" type="object" interface="wl_output" allow-null="true"/>
      <arg name="layer" type="uint"/>
      <arg name="purpose" type="string"/>
    </request>
    <enum name="layer">
      <entry name="overlay" value="3"/>
    </enum>
  </interface>

  <interface name="zwlr_layer_surface_v1" version="1">
    <request name="set_size">
      <arg name="width" type="uint"/>
      <arg name="height" type="uint"/>
    </request>
    <request name="set_anchor">
      <arg name="edges" type="uint"/>
    </request>
    <request name="set_exclusive_zone">
      <arg name="depth" type="int"/>
    </request>
    <request name="set_margin">
      <arg name="top" type="int"/>
      <arg name="right" type="int"/>
      <arg name="bottom" type="int"/>
      <arg name="left" type="int"/>
    </request>
    <request name="set_keyboard_interactivity">
      <arg name="takes_keys" type="uint"/>
    </request>
    <request name="placeholder_for_get_popup"/>
    <request name="ack_configure">
      <arg name="serial" type="uint"/>
    </request>
    <request name="destroy" type="destructor"/>
    <event name="configure">
      <arg name="serial" type="uint"/>
      <arg name="width" type="uint"/>
      <arg name="height" type="uint"/>
    </event>
    <event name="closed"/>
    <enum name="edge" bitfield="true">
      <entry name="top" value="1"/>
      <entry name="left" value="4"/>
    </enum>
  </interface>
</protocol>
