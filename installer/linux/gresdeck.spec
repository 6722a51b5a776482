# The class-data archive fits the files only as they are, so rpm must not strip, repack or redate them.
%global __os_install_post %{nil}
%global clamp_mtime_to_source_date_epoch 0
%global debug_package %{nil}
%global _build_id_links none
%global _binary_payload w1.xzdio

Name: gresdeck
Version: @VERSION@
Release: 1
Summary: Console for administrators of Slurm GPU clusters
License: Apache-2.0 AND MIT AND BSD-3-Clause AND GPL-2.0-only WITH Classpath-exception-2.0
BuildArch: @ARCH@
# By library and not by package, since distributions name their packages differently.
AutoReqProv: no
Requires: libc.so.6(GLIBC_@GLIBC@)(64bit), libstdc++.so.6()(64bit), libz.so.1()(64bit)
Requires: libgtk-3.so.0()(64bit), libXtst.so.6()(64bit), font(dejavusans), /usr/bin/ssh, /bin/bash
Recommends: font(inter), libGL.so.1()(64bit), libXxf86vm.so.1()(64bit)

%description
Shows who holds every GPU, drains nodes, edits and rolls out GPU
configuration, sets compute modes and MPS, and explains why a job waits.
It reaches the cluster over SSH, and brings its own Java runtime.

%install
cp -a %{_topdir}/root/. %{buildroot}

%files
%defattr(-,root,root,-)
/usr/bin/gresdeck
/usr/lib/gresdeck
/usr/share/applications/gresdeck.desktop
/usr/share/bash-completion/completions/gresdeck
/usr/share/zsh/site-functions/_gresdeck
/usr/share/icons/hicolor/*/apps/gresdeck.*
/usr/share/man/man1/gresdeck.1.gz
%doc /usr/share/doc/gresdeck
