// Config templates, and pillar for them, that Brine and Jinja2 both render.
export const TEMPLATES = {
  // Only what Jinja2 has built in.
  switch: `{% macro storm(level, action='trap') -%}
 storm-control broadcast level {{ level }}
 storm-control action {{ action }}
{%- endmacro -%}
{% set site = pillar['site'] -%}
hostname {{ site.name | lower }}-sw1
{% for server in site.ntp -%}
ntp server {{ server }}{{ ' prefer' if loop.first else '' }}
{% endfor -%}
{% for port in pillar.ports -%}
{% set label = port.description | default('unused') -%}
interface {{ port.name }}
 description {{ '%s port %03d' | format(label | upper, loop.index) }}
{%- if port.mode == 'trunk' %}
 switchport mode trunk
 switchport trunk allowed vlan {{ port.vlans | join(',') }}
{%- elif port.mode == 'access' %}
 switchport access vlan {{ port.vlans[0] }}
{%- if port.voice is defined and port.voice %}
 switchport voice vlan {{ site['voice_vlan'] }}
{%- endif %}
 {{ storm(port.get('storm', 10)) }}
{%- else %}
 no switchport
{%- endif %}
 mtu {{ port.mtu | default(1500) }}
 {{ 'no ' if port.enabled else '' }}shutdown
!
{% endfor -%}
end
`,
  // Little but lookups and printing, which is what Jinja2's generated code does best.
  plain: `{% for port in pillar.ports %}
interface {{ port['name'] }}
 switchport mode {{ port['mode'] }}
 switchport access vlan {{ port['vlans'][0] }}
{% if not port['enabled'] %} shutdown
{% endif %}{% endfor %}
`,
  router: `interfaces {
{%- for port in pillar.ports if port.enabled %}
    {{ port.name | replace('Ethernet', 'et-') }} {
        description "{{ port.description | default('to ' ~ pillar.site.name) }}";
{%- for vlan in port.vlans | sort %}
        unit {{ vlan }} vlan-id {{ vlan + 1000 }};
{%- endfor %}
        address {{ port.address | ipaddr('address') }} mask {{ port.address | ipaddr('netmask') }};
        slot {{ port.name.split('/')[1] | int }};
    }
{%- endfor %}
}
`,
};

export function pillarOf(count: number) {
  const ports = Array.from({ length: count }, (_, at) => ({
    name: `Ethernet${1 + Math.floor(at / 48)}/${1 + (at % 48)}`,
    mode: ["access", "access", "trunk", "access", "routed"][at % 5],
    vlans: at % 5 === 2 ? [30, 10, 20, 100 + (at % 900)] : [10 + (at % 7)],
    address: `10.${at >> 8}.${at & 255}.1/24`,
    enabled: at % 11 !== 0,
    ...(at % 4 !== 3 && { description: `desk ${at}` }),
    ...(at % 3 === 0 && { voice: true, mtu: 9000 }),
  }));
  return { site: { name: "AMS1", ntp: ["192.0.2.1", "192.0.2.2"], voice_vlan: 99 }, ports };
}
