import streamlit as st

from scorecard.dashboard.build import flow

st.title("Build")
flow.page()
