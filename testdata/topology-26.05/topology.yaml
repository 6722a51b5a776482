%YAML 1.1
---
- topology: main
  cluster_default: true
  block: {}
  flat: {}
  ring: {}
  torus3d: {}
  tree:
    switches:
    - switch: root
      children: s[1-2]
      nodes:
    - switch: s1
      children:
      nodes: p1,t1
    - switch: s2
      children:
      nodes: p2,t2
- topology: second
  cluster_default: false
  block: {}
  flat: {}
  ring: {}
  torus3d: {}
  tree:
    switches:
    - switch: x
      children:
      nodes: p[1-2],t[1-2]
- topology: blocks
  cluster_default: false
  block:
    block_sizes:
    - 2
    blocks:
    - block: b1
      nodes: p[1-2]
    - block: b2
      nodes: t[1-2]
  flat: {}
  ring: {}
  torus3d: {}
  tree: {}
- topology: plain
  cluster_default: false
  block: {}
  flat: true
  ring: {}
  torus3d: {}
  tree: {}
...
