cmake_minimum_required(VERSION 3.20)
project(uq_perception_msgs)

if(SKBUILD)
  include(wheels.cmake)
endif()

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/ClassifiedObject.msg
  msg/ClassifiedObjectArray.msg
  msg/FailedTest.msg
  msg/Footprint.msg
  msg/GraspDecision.msg
  msg/GraspDecisionArray.msg
  msg/PerceptionStatus.msg
  srv/Detect.srv
  srv/UseLessons.srv
  action/Pick.action
  DEPENDENCIES action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
