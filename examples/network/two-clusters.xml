<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="north" prefix="north-" suffix="" radical="1-8" speed="2Gf" core="4" router_id="north-gate"
             bw="1Gbps" lat="50us" bb_bw="10Gbps" bb_lat="100us"/>
    <cluster id="south" prefix="south-" suffix="" radical="1-4" speed="3Gf" core="8" router_id="south-gate"
             bw="10Gbps" lat="20us"/>
    <link id="trunk" bandwidth="2.5Gbps" latency="6ms" sharing_policy="SPLITDUPLEX"/>
    <zoneRoute src="north" dst="south" gw_src="north-gate" gw_dst="south-gate">
      <link_ctn id="trunk" direction="UP"/>
    </zoneRoute>
  </zone>
</platform>
