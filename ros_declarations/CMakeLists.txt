# rosidl builds one package to a project, so each gets a generated project of its own.
cmake_minimum_required(VERSION 3.20)
project(ros_declarations NONE)
include(ExternalProject)

if(DEFINED ENV{ROS_DISTRO})
  message(FATAL_ERROR "ROS $ENV{ROS_DISTRO} is sourced: install its own packages, not these.")
endif()

foreach(PACKAGE brics_actuator control_msgs tf2_msgs vision_msgs)
  set(source "${CMAKE_BINARY_DIR}/source/${PACKAGE}")
  file(COPY ${PACKAGE}/ DESTINATION "${source}")
  configure_file(package.cmake.in "${source}/CMakeLists.txt" @ONLY)
  configure_file(package.xml.in "${source}/package.xml" @ONLY)
  ExternalProject_Add(${PACKAGE} SOURCE_DIR "${source}" CMAKE_ARGS
    "-DCMAKE_INSTALL_PREFIX=${CMAKE_BINARY_DIR}/installed"
    "-DPython3_EXECUTABLE=${Python3_EXECUTABLE}")
endforeach()
install(DIRECTORY "${CMAKE_BINARY_DIR}/installed/" DESTINATION . USE_SOURCE_PERMISSIONS)
